"""Find out how each merged Skill is doing, and propose to retire, merge or fade those that do badly."""
