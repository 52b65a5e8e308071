"""Score models, prompts and guidance on suites of cases. Start with `suites`, `runner` and `tuning`."""
