"""What a guided turn knows about its conversation, and how it records a decision."""

from dataclasses import dataclass
from typing import Any

from agentkit.events import Guided
from agentkit.generation.profiles import DECISION_STEPS, Profile
from agentkit.generation.session import ModelSession
from agentkit.models.regression import Features, compute_logit
from agentkit.prompting import say
from agentkit.text.conversation import ConversationIndex


@dataclass
class TurnContext(ConversationIndex):
    session: ModelSession
    profile: Profile

    def compute_logit(self, decision: str, features: Features) -> float:
        """Return the log-odds of `decision`, less the profile's threshold."""
        return compute_logit(self.profile.get_weights(decision), features) - self.profile.threshold(decision)

    def decide(self, decision: str, features: Features, **subject: Any) -> float:
        """Compute the log-odds, and emit the features, from which `agentkit tune` fits the weights."""
        logit = self.compute_logit(decision, features)
        signs = {name: round(value, 3) for name, value in features.items()}
        detail = {"decision": decision, **subject, "signs": signs, "logit": round(logit, 2)}
        self.session.emit(Guided(DECISION_STEPS[decision], detail))
        return logit

    def report(self, step: str, reason: str, *, changed: bool = True, **detail: Any) -> None:
        """Emit an intervention, with its explanation from prompts/guidance/intervention.md."""
        message = say("guidance/intervention", reason=reason, **detail)
        self.session.emit(Guided(step, {"reason": reason, **detail, "changed": changed, "message": message}))
