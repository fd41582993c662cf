package formats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// maxTemplates bounds what one job extends, directly or not. GitLab allows eleven levels.
const maxTemplates = 100

// gitlabDefinition is a job of .gitlab-ci.yml.
type gitlabDefinition struct {
	stage string
	// names are those under which it is listed, if the file tells.
	names []string
	// needs is nil for a job that waits for the stages before its own.
	needs []string
	// whens holds each "when" that the job or one of its rules gives.
	whens []string
	// isOptional is set where the list may lack it: rules can leave it out, or it is a trigger job, which is listed apart.
	isOptional bool
	// isPartial is set where it extends a template of a file that was not given.
	isPartial bool
	at        critic.Place
}

func isGitLabKeyword(key string) bool {
	return slices.Contains([]string{
		"default", "include", "stages", "variables", "workflow", "spec", "image", "services", "cache", "before_script", "after_script",
	}, key)
}

// isGitLabConfig matches .gitlab-ci.yml, and the header that may come before it.
func isGitLabConfig(document value) bool {
	if document.Any("declared", "goal", "messages").Exists() {
		return false
	}
	for _, member := range document.Members() {
		if member.Any("script", "trigger", "extends").Exists() {
			return true
		}
	}
	return document.Has("include") || document.Get("spec").Has("inputs")
}

// isGitLabConfigWithStages outranks a run record, whose "stages" are objects and not names.
func isGitLabConfigWithStages(document value) bool {
	return document.Get("stages").First().IsString() && isGitLabConfig(document)
}

func readGitLabConfig(src *source, document value) (*critic.Record, error) {
	pipeline := systemOf[gitlabPipeline](src.run)
	if pipeline.definitions == nil {
		pipeline.definitions = map[string]*gitlabDefinition{}
	}
	pipeline.hasWorkflowRules = pipeline.hasWorkflowRules || document.Get("workflow").Has("rules")
	if stages := document.Get("stages"); stages.Exists() || pipeline.stageOrder == nil {
		pipeline.stageOrder = slices.Concat([]string{".pre"}, scalars(stages), []string{".post"})
		if !stages.Exists() {
			pipeline.stageOrder = slices.Insert(pipeline.stageOrder, 1, "build", "test", "deploy")
		}
	}
	members, copies, tokens := maps.Collect(document.Members()), 0, 0
	for name, job := range document.Members() {
		if isGitLabKeyword(name) || startsWith(name, ".") || !job.IsObject() {
			continue
		}
		layers := layersOf(job, members)
		for _, layer := range layers {
			tokens += layer.Tokens()
		}
		if tokens > 5*maxRecordTokens {
			return nil, tooMany(job, 5*maxRecordTokens, "keys and values in jobs and what they extend")
		}
		pipeline.definitions[name] = readGitLabDefinition(name, layers)
		pipeline.definitions[name].at = src.at(job)
		if copies += max(1, len(pipeline.definitions[name].names)); copies > maxGitLabJobs {
			return nil, tooMany(job, maxGitLabJobs, "jobs")
		}
	}
	return &critic.Record{Format: "gitlab-ci"}, nil
}

// layersOf returns a job and then its templates, each before those that it overrides.
func layersOf(job value, members map[string]value) []value {
	layers := []value{job}
	for i := 0; i < len(layers); i++ {
		for template := range layers[i].Get("extends").Each() {
			if len(layers) > maxTemplates {
				return append(layers, value{}) // the rest count as missing
			}
			layers = slices.Insert(layers, i+1, members[template.Text()])
		}
	}
	return layers
}

func readGitLabDefinition(name string, layers []value) *gitlabDefinition {
	definition := &gitlabDefinition{isPartial: slices.ContainsFunc(layers, func(layer value) bool { return !layer.Exists() })}
	get := func(key string) value {
		if i := slices.IndexFunc(layers, func(layer value) bool { return layer.Has(key) }); i >= 0 {
			return layers[i].Get(key)
		}
		return value{}
	}
	// With no script, the job adds to one that an included file defines.
	definition.isPartial = definition.isPartial || !cmp.Or(get("script"), get("run"), get("trigger")).Exists()
	definition.stage, definition.whens = cmp.Or(get("stage").Text(), "test"), []string{get("when").Text()}
	for rule := range get("rules").Items() {
		// A rule that is a list is a !reference to rules elsewhere.
		definition.isPartial = definition.isPartial || !rule.IsObject()
		definition.whens = append(definition.whens, rule.Get("when").Text())
	}
	definition.isOptional = definition.isPartial || cmp.Or(get("rules"), get("only"), get("except"), get("trigger")).Exists()
	if needs := get("needs"); needs.Exists() {
		definition.needs = []string{}
		for need := range needs.Each() {
			definition.needs = append(definition.needs, cmp.Or(need.Get("job"), need).Text())
		}
	}
	names := parallelNames(name, get("parallel"))
	if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "$") }) {
		definition.names = names
	}
	return definition
}

// parallelNames returns the names of a job's copies, or none if there are more than GitLab allows.
func parallelNames(name string, parallel value) (names []string) {
	const maxParallel = 200
	count, _ := parallel.Int()
	if !parallel.Exists() {
		return []string{name}
	}
	for i := 1; i <= count && count <= maxParallel; i++ {
		names = append(names, fmt.Sprintf("%s %d/%d", name, i, count))
	}
	for entry := range parallel.Get("matrix").Items() {
		combinations := []string{""}
		for _, choices := range entry.Members() {
			var longer []string
			for _, start := range combinations {
				for _, choice := range scalars(choices) {
					if longer = append(longer, start+", "+choice); len(names)+len(longer) > maxParallel || len(start) > 255 {
						return nil
					}
				}
			}
			combinations = longer
		}
		for _, combination := range combinations {
			names = append(names, name+": ["+strings.TrimPrefix(combination, ", ")+"]")
		}
	}
	return names
}

// describe gives a job's task what its definition says.
func (d *gitlabDefinition) describe(t *task, tasks map[string]*task) {
	if d.needs != nil {
		t.needs, t.inheritsSkip = nil, true
		for _, name := range d.needs {
			if needed := tasks[name]; needed != nil {
				t.needs = append(t.needs, needed)
			}
		}
	}
	switch {
	case slices.Contains(d.whens, "on_failure"):
		// With rules, it may as well have been waiting for success.
		t.condition, t.ignoresFailure = "it runs only after a failure", len(d.whens) == 1
	case d.whens[0] == "manual" && t.mayFail:
		t.condition, t.ignoresFailure = "it is an optional manual job", true
	}
}

// addUnlisted adds the jobs and parallel copies that the pipeline should have, and does not list.
func (p *gitlabPipeline) addUnlisted() {
	present := map[string]bool{}
	for name := range p.listed {
		present[p.definedName(name)] = true
	}
	for name, definition := range p.definitions {
		// Unless the workflow has rules, a merge request's pipeline has only the jobs whose own rules ask for it.
		if !present[name] && (definition.isOptional || p.forMergeRequest && !p.hasWorkflowRules) || definition.isPartial {
			continue
		}
		for _, name := range definition.names {
			if p.listed[name] == nil {
				p.listed[name] = &gitlabJob{Stage: *unlisted(name, definition.at), stage: definition.stage}
			}
		}
	}
}

// declareDefinitions declares the jobs of a configuration that came without a list of jobs.
func (p *gitlabPipeline) declareDefinitions() *critic.Record {
	record := &critic.Record{}
	for _, name := range slices.Sorted(maps.Keys(p.definitions)) {
		if definition := p.definitions[name]; !definition.isOptional {
			for _, name := range definition.names {
				record.Declared.Capabilities = append(record.Declared.Capabilities, critic.Capability{Name: name, At: definition.at})
			}
		}
	}
	return record
}
