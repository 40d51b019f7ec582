"""Mix design: from a specification to a front of mixes, their ranking and a batch sheet."""
