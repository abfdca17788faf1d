"""The types in the results of `Hub.learn`, under the names that programs import them by."""

from hugskill.lessons.drafts import Declined, Draft, Seen

__all__ = ["Declined", "Draft", "Seen"]
