"""One report on a Proposal, in each form that people read it in, and the page about a whole hub."""
