package web

import (
	"errors"
	"io"
	"net/http"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/worklist/handin"
	"github.com/replenish/replenish/schemas"
)

// handIn records the orders on a sheet that was downloaded and edited.
func (s *server) handIn(r *http.Request) (said notice, err error) {
	if err := r.ParseMultipartForm(listen.MaxBodyBytes); err != nil {
		return said, unreadable(err)
	}
	file, header, err := r.FormFile("sheet")
	if errors.Is(err, http.ErrMissingFile) {
		return notice{Refused: []string{"Choose the sheet first."}}, nil
	} else if err != nil {
		return said, unreadable(err)
	}
	data, err := io.ReadAll(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return said, unreadable(err)
	}
	terms, err := s.terms(r)
	if err != nil {
		return said, err
	}
	name := schemas.Printable(schemas.Clip(header.Filename, 100))
	list, err := handin.Parse(r.Context(), string(data), config.FileFormat{})
	if err != nil {
		return notice{Refused: []string{name + ": " + err.Error()}}, nil //nolint:nilerr // it is shown on the page
	}
	if len(list.Rows) == 0 {
		return notice{Refused: []string{name + " has no row with a quantity."}}, nil
	}
	result, err := list.Take(r.Context(), s.Worklist, handin.Options{Due: terms.Due, Ref: terms.Ref, Signature: s.signature(r)})
	if err == nil {
		for _, sentence := range list.Outline(result) {
			said.Remarks = append(said.Remarks, reworded(sentence))
		}
	}
	err = said.report(result, err, nil, s.Zone)
	return said, err
}
