// Package migrations holds the schema as goose files, written once for both databases.
//
// A file that has been released is never edited: a change is a new file. Keep
// to the types TEXT, BIGINT, BOOLEAN and BYTEA, which SQLite accepts too.
package migrations

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
	"testing/fstest"
)

//go:embed *.sql
var files embed.FS

// Postgres returns the migrations as written.
func Postgres() fs.FS { return files }

// SQLite returns the migrations with SQLite's spelling of a serial key, and
// without the lines marked "Postgres only".
func SQLite() (fs.FS, error) {
	entries, err := files.ReadDir(".")
	if err != nil {
		return nil, err
	}
	postgresOnly := regexp.MustCompile(`(?m)^.*-- Postgres only\r?$`)
	translated := fstest.MapFS{}
	for _, entry := range entries {
		data, err := files.ReadFile(entry.Name())
		if err != nil {
			return nil, err
		}
		text := strings.ReplaceAll(string(data), "BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
		translated[entry.Name()] = &fstest.MapFile{Data: []byte(postgresOnly.ReplaceAllString(text, ""))}
	}
	return translated, nil
}
