package actions

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// PlanItem is one entry of an agent's to-do list.
type PlanItem struct {
	ID, Text string
	// Started is set on an item in progress; Closed, on one completed or cancelled.
	Started, Closed bool
}

// Plan follows an agent's to-do list through the calls that change it.
type Plan struct {
	Items   []PlanItem
	created int
}

// Apply updates the plan from a call, and reports whether the call changed it.
func (p *Plan) Apply(call *critic.Call) bool {
	if call.Status != critic.CallOK && call.Status != critic.CallUnknown {
		return false
	}
	switch FoldName(call.Tool) {
	case "todowrite", "writetodos", "updateplan":
		p.Items = nil
		for _, item := range field(call.Input, "todos", "plan").Array() {
			p.Items = append(p.Items, PlanItem{Text: field(item.Raw, "content", "step", "description", "title").Str})
			p.Items[len(p.Items)-1].setStatus(item.Get("status").Str)
		}
	case "taskcreate":
		p.created++
		_, id, _ := strings.Cut(call.Output, "#")
		id, _, _ = strings.Cut(id, " ")
		p.Items = append(p.Items, PlanItem{ID: cmp.Or(id, strconv.Itoa(p.created)), Text: field(call.Input, "subject").Str})
	case "taskupdate":
		id, status := field(call.Input, "taskId").String(), field(call.Input, "status")
		for i := range p.Items {
			if p.Items[i].ID == id && status.Exists() {
				p.Items[i].setStatus(status.Str)
			}
		}
	default:
		return false
	}
	return true
}

func (item *PlanItem) setStatus(status string) {
	status = critic.NormalName(status)
	item.Started = status == "in-progress"
	item.Closed = !item.Started && !oneOf(status, "pending", "not-started", "")
}
