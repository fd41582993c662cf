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
	// No name below is shorter, and those of most calls are.
	if len(call.Tool) < len("todowrite") || call.Status != critic.CallOK && call.Status != critic.CallUnknown {
		return false
	}
	switch foldName(call.Tool) {
	case "todowrite", "writetodos", "updateplan":
		p.Items = nil
		for item := range argumentsOf(call).Earliest("todos", "plan").Each() {
			p.Items = append(p.Items, PlanItem{Text: item.Earliest("content", "step", "description", "title").Text()})
			p.Items[len(p.Items)-1].setStatus(item.Get("status").Text())
		}
	case "taskcreate":
		p.created++
		_, id, _ := strings.Cut(call.Output, "#")
		id, _, _ = strings.Cut(id, " ")
		p.Items = append(p.Items, PlanItem{ID: cmp.Or(id, strconv.Itoa(p.created)), Text: argumentsOf(call).Get("subject").Text()})
	case "taskupdate":
		arguments := argumentsOf(call)
		id, status := arguments.Get("taskId").Text(), arguments.Get("status")
		for i := range p.Items {
			if p.Items[i].ID == id && status.Exists() {
				p.Items[i].setStatus(status.Text())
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
