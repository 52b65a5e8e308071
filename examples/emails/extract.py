"""Extract a typed record from each email, and print the records as JSON Lines."""

import argparse
import email.policy
import json
import sys
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from agentkit import Agent, AgentkitError

SYSTEM_PROMPT = Path(__file__).with_name("system.md").read_text("utf-8")


class SupportRequest(BaseModel):
    customer_name: str | None = Field(description="The name of the customer who wrote.")
    topic: Literal["refund", "cancellation", "delivery", "invoice"]
    order_id: str | None = Field(description="The order number.")
    amount: float | None = Field(description="The sum of money.")
    phone: str | None = Field(description="The customer's phone number.")


def read_email(path: Path) -> str:
    """Return the sender, subject and decoded body of an .eml file, without its attachments."""
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    body = message.get_body(preferencelist=("plain", "html"))
    if body is None:
        raise ValueError("the email has no text part")
    text = body.get_payload(decode=True).decode(body.get_content_charset("utf-8"))
    headers = [f"{name}: {message[name]}" for name in ("From", "Subject") if name in message]
    return "\n".join([*headers, "", *text.splitlines()]).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE.eml")
    parser.add_argument("--model", help="default: AGENTKIT_MODEL or the embedded model")
    options = parser.parse_args()
    agent = Agent(options.model, system=SYSTEM_PROMPT, output_type=SupportRequest)
    failure_count = 0
    for path in options.paths:
        try:
            run = agent.run(read_email(path))
            result = {"record": run.output.model_dump()} if run.output else {"error": run.stop_reason}
        except (OSError, ValueError, LookupError) as error:  # One unreadable email does not stop the rest.
            result = {"error": str(error)}
        failure_count += "error" in result
        print(json.dumps({"file": str(path), **result}), flush=True)
    sys.exit(1 if failure_count else 0)


if __name__ == "__main__":
    try:
        main()
    except AgentkitError as error:
        sys.exit(str(error))
