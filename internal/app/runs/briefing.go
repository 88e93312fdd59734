package runs

// briefingName is the name under which a run lists its briefing.
const briefingName = "workflow-context.txt"

// Brief gives a draft a text that every prompt of its run quotes as data. The text is stored as an attachment is,
// so it stays out of the journal, and is sealed with the run.
func (svc *Service) Brief(draft Draft, text string) (Draft, error) {
	if text == "" {
		return draft, nil
	}
	user, err := svc.User()
	if err != nil {
		return draft, err
	}
	agents, err := svc.AgentSet(user, draft.Terms)
	if err != nil {
		return draft, err
	}
	terms := draft.Terms
	terms.Attachments = nil // the draft's own are in draft.attached
	if err := draft.attached.add(briefingName, []byte(agents.Secrets.String(text)), terms, agents); err != nil {
		return draft, err
	}
	list := draft.attached.list
	list[len(list)-1].Briefing = true
	draft.Terms.Attachments = list
	return draft, nil
}
