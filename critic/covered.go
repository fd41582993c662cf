package critic

// Covered says how far a settled KindCover obligation got: 34 of 210.
func (l *Ledger) Covered(s *Settlement) (done, owed int) {
	expects := s.Expects
	if len(s.Missing) > 0 {
		return len(expects.Targets) - len(s.Missing), len(expects.Targets)
	}
	owed = max(expects.Count, len(expects.Targets), 1)
	if have := l.coverage[coverageKey{NormalName(expects.Stage), NormalDimension(expects.Dimension)}]; have != nil {
		done = min(len(have.items)+have.count, owed)
	}
	return done, owed
}
