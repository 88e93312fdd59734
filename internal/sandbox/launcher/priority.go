package launcher

// Niceness is how far a sandbox's priority lies below ours. It leaves a program about a third of the usual
// share of a busy processor, which keeps the machine usable and does not starve a check into its timeout.
const Niceness = 5
