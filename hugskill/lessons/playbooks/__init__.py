"""Playbooks: a job that people keep asking for, as a Skill. They need no model and no outcomes."""
