"""The analyst's report: one period's coverage of a subject, beside the period before."""
