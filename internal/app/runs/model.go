package runs

import (
	"fmt"

	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/run"
)

// modelName allows what vendors use, such as opus[1m], openai/gpt-5.4, llama3:8b and Bedrock's ARNs.
var modelName = lazyregexp.New(`^\w[\w.:/@+\[\]-]{0,255}$`)

// takeModel gives the first implementer of a draft the model that the person named, if they named one.
// The vetted profile stays as it is, so the model may not take the call or the key anywhere else.
func (p *Draft) takeModel(model string) error {
	if model == "" {
		p.priceNamedModel()
		return nil
	}
	if !modelName().MatchString(model) {
		return fault.New(fault.Usage, "--model takes the name of a model, not %q", model).Then("landrail run --help")
	}
	implementer := p.Terms.Roles.Agent(p.Terms.Roles.Implementers[0])
	own := implementer.Profile
	choice := run.ModelChoice{Agent: own.Name, Name: model}
	called := choice.Apply(own)
	if _, err := adapter.For(called.Agent); err != nil {
		return fault.New(fault.Usage,
			"--model %s needs the same provider and vendor as %s's own model, %q", model, own.Name, own.Model).
			Then("landrail run --agent implementer=NAME --model %s GOAL", model)
	}
	if !adapter.ObeysModel(own.Agent) {
		return fault.New(fault.Usage,
			"--model would have no effect, because the command or the arguments of %s decide its model", own.Name).
			Then("move the model to agents.%s.model in your config.yaml", own.Name)
	}
	choice.Unpriced = !runner.Priced(called, implementer.Payer)
	if own.Prices != nil && called.Prices == nil {
		p.Notices = append(p.Notices, unpricedNotice(choice))
	}
	p.Terms.Model = choice
	return nil
}

// priceNamedModel keeps a profile's prices from a named agent's model that they are not for.
func (p *Draft) priceNamedModel() {
	named := &p.Terms.Named
	for _, part := range p.State().Assignments() {
		if named.Model == "" || part.Profile.Name != named.Agent || part.Role != p.Terms.Kind.MainRole() {
			continue
		}
		choice := run.ModelChoice{Agent: named.Agent, Name: named.Model}
		if called := choice.Apply(part.Profile); part.Profile.Prices != nil && called.Prices == nil {
			choice.Unpriced = !runner.Priced(called, part.Payer)
			named.DropsPrices, named.Unpriced = true, choice.Unpriced
			p.Notices = append(p.Notices, unpricedNotice(choice))
		}
	}
}

func unpricedNotice(choice run.ModelChoice) string {
	text := fmt.Sprintf("the prices in %s's profile are not for %s, so ", choice.Agent, choice.Name)
	if choice.Unpriced {
		return text + "they are not used, and the limit on cost cannot stop its calls"
	}
	return text + "the cost that the CLI reports is used"
}
