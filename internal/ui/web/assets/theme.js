// Applies the chosen theme before the first paint, which a module would be too late for.
{
  const chosen = localStorage.getItem("theme");
  if (chosen) document.documentElement.dataset.theme = chosen;
}
