package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// node is a JSON object or array being edited in place, so that its comments,
// key order and layout survive.
type node struct {
	value *hujson.Value
	// indent is the margin of the line that opens it; step is one more level.
	indent, step string
}

type object struct {
	node
	*hujson.Object
}

type array struct {
	node
	*hujson.Array
}

// editJSON turns a change of a document's root object into a change of its text.
// A document that the change empties becomes no text.
func editJSON(change func(root *object) error) func([]byte) ([]byte, error) {
	return func(original []byte) ([]byte, error) {
		text := original
		if len(bytes.TrimSpace(text)) == 0 {
			text = []byte("{}\n")
		}
		document, err := hujson.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
		}
		top, ok := document.Value.(*hujson.Object)
		if !ok {
			return nil, errors.New("not a JSON object")
		}
		root := &object{node{value: &document, step: "  "}, top}
		if len(top.Members) > 0 {
			lines := bytes.Split(top.Members[0].Name.BeforeExtra, []byte("\n"))
			if margin := lines[len(lines)-1]; len(lines) > 1 && len(bytes.TrimSpace(margin)) == 0 {
				root.step = string(margin)
			}
		}
		if err := change(root); err != nil {
			return nil, err
		}
		edited := document.Pack()
		switch {
		case bytes.Equal(edited, text):
			return original, nil
		case string(bytes.Join(bytes.Fields(edited), nil)) == "{}":
			return nil, nil
		}
		return edited, nil
	}
}

// get returns the last member of that name, as a JSON reader would.
func (o *object) get(name string) *hujson.Value {
	var found *hujson.Value
	for i := range o.Members {
		if memberName(&o.Members[i]) == name {
			found = &o.Members[i].Value
		}
	}
	return found
}

func (o *object) add(name string, value any) {
	member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: o.format(value)}
	member.Name.BeforeExtra, member.Value.BeforeExtra = o.open(&o.AfterExtra), hujson.Extra(" ")
	o.Members = append(o.Members, member)
}

func (a *array) add(value any) {
	element := a.format(value)
	element.BeforeExtra = a.open(&a.AfterExtra)
	a.Elements = append(a.Elements, element)
}

// object returns the member of that name, which it adds if there is none.
func (o *object) object(name string) (*object, error) {
	child := o.child(name, struct{}{})
	if members, ok := child.value.Value.(*hujson.Object); ok {
		return &object{child, members}, nil
	}
	return nil, fmt.Errorf("%q is not an object", name)
}

// array returns the member of that name, which it adds if there is none.
func (o *object) array(name string) (*array, error) {
	child := o.child(name, []any{})
	if elements, ok := child.value.Value.(*hujson.Array); ok {
		return &array{child, elements}, nil
	}
	return nil, fmt.Errorf("%q is not a list", name)
}

func (o *object) child(name string, empty any) node {
	value := o.get(name)
	switch {
	case value == nil:
		o.add(name, empty)
	case value.Value.Kind() == 'n':
		value.Value = o.format(empty).Value
	}
	return node{o.get(name), o.indent + o.step, o.step}
}

// open starts a line for a new last child. A comment before the closing bracket
// moves ahead of the child, so it stays beside what it described.
func (n node) open(closing *hujson.Extra) hujson.Extra {
	before := string(bytes.TrimRight(*closing, " \t\n")) + "\n" + n.indent + n.step
	*closing = hujson.Extra("\n" + n.indent)
	return hujson.Extra(before)
}

// format lays a value out as a child of the node. Its callers pass plain data,
// which always encodes and parses.
func (n node) format(value any) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(n.indent+n.step, n.step)
	_ = encoder.Encode(value)
	parsed, _ := hujson.Parse(bytes.TrimSpace(text.Bytes()))
	return parsed
}

func setString(value *hujson.Value, text string) {
	if literal, ok := value.Value.(hujson.Literal); !ok || literal.String() != text {
		value.Value = node{}.format(text).Value
	}
}

// removeChildren drops the members or elements that match, and reports whether
// that left the value empty.
func removeChildren(value *hujson.Value, match func(name string, child *hujson.Value) bool) bool {
	switch v := value.Value.(type) {
	case *hujson.Object:
		return remove(&v.Members, &v.AfterExtra,
			func(m *hujson.ObjectMember) bool { return match(memberName(m), &m.Value) },
			func(m *hujson.ObjectMember) []*hujson.Extra {
				return []*hujson.Extra{&m.Name.BeforeExtra, &m.Name.AfterExtra, &m.Value.BeforeExtra, &m.Value.AfterExtra}
			})
	case *hujson.Array:
		return remove(&v.Elements, &v.AfterExtra,
			func(e *hujson.Value) bool { return match("", e) },
			func(e *hujson.Value) []*hujson.Extra { return []*hujson.Extra{&e.BeforeExtra, &e.AfterExtra} })
	}
	return false
}

// remove hands the comments around a dropped child to whatever follows it.
func remove[T any](children *[]T, closing *hujson.Extra, drop func(*T) bool, spaces func(*T) []*hujson.Extra) bool {
	var kept []T
	var comments hujson.Extra
	lastDropped := false
	for i := range *children {
		child := &(*children)[i]
		if lastDropped = drop(child); lastDropped {
			for _, space := range spaces(child) {
				comments = joinComments(comments, *space)
			}
			continue
		}
		first := spaces(child)[0]
		*first, comments = joinComments(comments, *first), nil
		kept = append(kept, *child)
	}
	if lastDropped && len(kept) > 0 {
		// Any space after the last child would be written with a trailing comma.
		all := spaces(&kept[len(kept)-1])
		last := all[len(all)-1]
		comments, *last = joinComments(*last, comments), nil
	}
	*children, *closing = kept, joinComments(comments, *closing)
	return lastDropped && len(kept) == 0 && len(bytes.TrimSpace(*closing)) == 0
}

// joinComments puts the comments of one space, if it has any, ahead of the next.
func joinComments(space, next hujson.Extra) hujson.Extra {
	comments := bytes.TrimRight(space, " \t\n")
	if len(comments) == 0 {
		return next
	}
	return slices.Concat(hujson.Extra(comments), hujson.Extra("\n"), bytes.TrimPrefix(next, []byte("\n")))
}

func memberName(member *hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}
