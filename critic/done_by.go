package critic

// DoneBy lists the kinds of action that can discharge what is expected, so that
// a caller of LedgerOf need load no others. It is nil where any kind can.
func (e Expects) DoneBy() []Kind {
	if e.Kind == KindTool || e.Kind == KindEvidence || e.Kind == KindCommand && len(e.Targets) > 0 {
		return nil
	}
	return append([]Kind{e.Kind}, standIns[e.Kind]...)
}
