"""Read the open Proposals and the past decisions out of a hub's branches and commits."""
