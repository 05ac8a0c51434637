package watch

import (
	"os"
	"time"
)

func changedAt(_ string, info os.FileInfo) time.Time { return info.ModTime() }
