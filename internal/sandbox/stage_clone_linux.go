package sandbox

import "os"

// cloneFile leaves the work to io.Copy, whose copy_file_range shares the data on Btrfs and XFS.
func cloneFile(*os.File, string) (path string, cloned bool) { return "", false }
