package service

// LimitOverview lowers the overview's limits, so that a short log counts as a long one.
func (s *Service) LimitOverview(batch, latest int) {
	s.overview.batch = batch
	s.overview.latest = latest
}
