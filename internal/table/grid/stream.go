package grid

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/transform"
)

const (
	// blockBytes is how much of a streamed file is decoded at a time, and so its longest line.
	blockBytes = 2 << 20
	// lookahead is how far a quoted cell is sure to be followed for its closing quote.
	lookahead = 256 << 10
)

// Stream is Open for delimited text that stays on disk, and is read again for each range over its
// rows. It returns no sheets for a file of any other format, which must be loaded whole.
func Stream(file io.ReaderAt, size int64, encoding string) ([]Sheet, error) {
	start := make([]byte, 8)
	if n, _ := file.ReadAt(start, 0); binary(string(start[:n])) {
		return nil, nil
	}
	if _, err := decoder(encoding); err != nil {
		return nil, err
	}
	open := func() func() (string, error) {
		decode, _ := decoder(encoding)
		text := transform.NewReader(bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 64<<10), decode)
		// Decoding at most trebles a file.
		return (&blocks{text: text, buffer: make([]byte, 0, min(blockBytes, 3*size+1)), line: 1}).next
	}
	switch first, err := open()(); {
	case strings.TrimSpace(first) == "" && err == nil, errors.Is(err, io.EOF), errors.Is(err, errLongLine), startsAsJSON.MatchString(first):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return delimitedSheets(open), nil
}

var errLongLine = fmt.Errorf("is longer than %d MiB, which is the limit", blockBytes>>20)

// blocks cuts decoded text into runs of whole lines.
type blocks struct {
	text io.Reader
	// buffer starts with what the last block left of its final line.
	buffer []byte
	line   int
	ended  bool
}

func (b *blocks) next() (string, error) {
	if b.ended {
		return "", io.EOF
	}
	n, err := io.ReadFull(b.text, b.buffer[len(b.buffer):cap(b.buffer)])
	data := b.buffer[:len(b.buffer)+n]
	end := len(data)
	switch b.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); {
	case b.ended:
	case err != nil:
		return "", err
	default: // a carriage return at the very end may be half of a line break
		if end = bytes.LastIndexAny(bytes.TrimRight(data, "\r"), "\r\n") + 1; end == 0 {
			return "", fmt.Errorf("line %d %w", b.line, errLongLine)
		}
	}
	block, err := tidy(string(data[:end]), b.line)
	b.buffer, b.line = data[:copy(data, data[end:])], b.line+strings.Count(block, "\n")
	return block, err
}
