package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"

	"github.com/klauspost/compress/s2"
)

// micros is a time kept as microseconds since 1970; the zero time is NULL.
type micros struct{ time *time.Time }

func (m micros) Value() (driver.Value, error) {
	if m.time.IsZero() {
		return nil, nil
	}
	return m.time.UnixMicro(), nil
}

func (m micros) Scan(value any) error {
	if n, set := value.(int64); set {
		*m.time = time.UnixMicro(n).UTC()
	}
	return nil
}

// asJSON is a value kept as JSON. NULL leaves it as it is.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) { return json.Marshal(j.value) }

func (j asJSON) Scan(value any) error {
	data, _ := value.([]byte)
	if data == nil {
		return nil
	}
	return json.Unmarshal(data, j.value)
}

// packedSnappy is the first byte of a packed value: it names the compression, so that another can follow.
const packedSnappy = 1

// packed is JSON kept compressed. NULL reads as nil.
type packed struct{ json *[]byte }

func (p packed) Value() (driver.Value, error) {
	data := make([]byte, 1+s2.MaxEncodedLen(len(*p.json)))
	data[0] = packedSnappy
	return data[:1+len(s2.EncodeSnappy(data[1:], *p.json))], nil
}

func (p packed) Scan(value any) (err error) {
	data, _ := value.([]byte)
	if len(data) == 0 {
		return nil
	}
	if data[0] != packedSnappy {
		return fmt.Errorf("a newer Lacuna stored this value (packing %d)", data[0])
	}
	*p.json, err = s2.Decode(nil, data[1:])
	return err
}
