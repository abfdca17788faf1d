"""A Proposal's life: make its branch, edit it, approve it, reject it, and roll it back."""
