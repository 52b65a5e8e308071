"""The support tools. Each guards its own boundary, whatever the model sends."""

import re
from decimal import Decimal
from typing import Any, Literal

from agentkit import Agent, Caller, Tool, ToolError, tool
from agentkit.prompting import say
from agentkit.triage.articles import Articles
from agentkit.triage.desk import Desk, same

EMAIL = re.compile(r"(?<![\w.%+'-])\w[\w.%+'-]{0,63}@(?:[^\W_][\w-]{0,62}\.){1,8}[^\W\d_]{2,24}(?![\w@])")


def support_tools(desk: Desk, summarizer: Agent) -> list[Tool]:
    articles = Articles(desk.folder / "articles")

    @tool(read_only=False)
    def reset_password(email: str) -> dict[str, Any]:
        """Reset the password of a user who forgot it, is locked out of their account or cannot log in.

        Args:
            email: The user's email address.
        """
        # The same result for any address, so that this cannot be used to find out who has an account.
        id = desk.add("resets", {"email": (email := _parse_email(email))})
        return {
            "reset_id": id,
            "message": f"I requested a password reset for {email}. Your reset id is {id}.",
        }

    @tool(read_only=True)
    def check_service_status(service: str) -> dict[str, Any]:
        """Check whether a service or system is up or down right now.

        Args:
            service: The name of the service, such as auth, billing, api or email.
        """
        statuses = desk.statuses()
        if name := desk.find_service(service):
            status = statuses[name]
            return {"service": name, "status": status, "message": f"The {name} service is {status}."}
        message = f"I cannot check that system, only these: {', '.join(statuses)}. Shall I open a ticket?"
        return {"service": "unknown", "status": "unknown", "message": message}

    @tool(read_only=False)
    def create_ticket(
        summary: str,
        issue_type: Literal["bug", "outage", "login", "billing", "other"],
        caller: Caller,
        priority: Literal["low", "normal", "high", "urgent"] = "normal",
        customer_email: str = "unknown",
    ) -> dict[str, Any]:
        """Report a problem: a bug, an error, a feature that fails or a wrong charge.

        Args:
            summary: The problem, in one sentence.
            issue_type: Usually bug.
            priority: How pressing it is.
            customer_email: The user's email address, or "unknown".
        """
        if not summary.strip():
            raise ToolError("A ticket needs a summary. What is the problem?")
        email = (caller or "unknown") if is_unknown(customer_email) else _parse_email(customer_email)
        ticket = {"customer_email": email, "issue_type": issue_type, "priority": priority}
        id = desk.add("tickets", ticket | {"summary": summary.strip(), "caller": caller})
        return {"ticket_id": id, **ticket, "message": f"I filed this problem. Your ticket id is {id}."}

    @tool(read_only=True)
    def lookup_customer(caller: Caller, email: str | None = None) -> dict[str, Any]:
        """Show the user's own account: their plan, subscription and orders.

        Args:
            email: Only if the user names an account.
        """
        customer_email = _require_caller(caller)
        if email and not is_unknown(email) and not same(email, customer_email):
            raise ToolError("I can only show your own account.")
        if (customer := desk.customer(customer_email)) is None:
            raise ToolError("There is no account for your address.")
        orders = [
            {
                "id": o["id"],
                "item": o.get("item"),
                "paid": f"{o['paid']:.2f}",
                "refunded": desk.refunded(o["id"]),
            }
            for o in desk.orders(customer_email)
        ]
        listed = ", ".join(order["id"] for order in orders) or "none"
        message = f"You are on the {customer.get('plan', 'standard')} plan. Your orders: {listed}."
        return {**customer, "orders": orders, "message": message}

    def preview_refund(order_id: str, caller: Caller, amount: float | None = None) -> dict[str, Any]:
        return plan_refund(desk, caller, order_id, amount)

    @tool(approval=True, read_only=False, preview=preview_refund)
    def refund_order(order_id: str, caller: Caller, amount: float | None = None) -> dict[str, Any]:
        """Refund an order: give the user their money back.

        Args:
            order_id: The order id.
            amount: Only for a partial refund.
        """
        refund = plan_refund(desk, caller, order_id, amount)
        if (id := desk.add("refunds", refund, once_for=refund["order_id"])) is None:
            raise ToolError(f"{refund['order_id']} has already been refunded.")
        message = f"I refunded {refund['amount']} for order {refund['order_id']}. Your refund id is {id}."
        return {
            "refund_id": id,
            "order_id": refund["order_id"],
            "amount": refund["amount"],
            "message": message,
        }

    @tool(read_only=True)
    def search_knowledge_base(query: str) -> dict[str, Any]:
        """Search the help articles on how to use the product, its settings and its policies.

        Args:
            query: What the user wants to know.
        """
        if found := articles.search(query):
            return {"articles": found, "message": found[0]["text"]}
        return {"articles": [], "message": "I found no help article on that. I can only help with support."}

    @tool(read_only=False)
    def escalate_to_human(reason: str, caller: Caller) -> dict[str, Any]:
        """Pass the user on to a human: a real person, a live agent or a supervisor.

        Args:
            reason: What the user said.
        """
        id = desk.add("escalations", {"customer_email": caller or "unknown", "reason": reason})
        return {"escalation_id": id, "message": f"I passed this on to a person. Your reference is {id}."}

    @tool(read_only=True)
    async def summarize_thread(thread: str, caller: Caller) -> dict[str, Any]:
        """Summarize the thread of an earlier ticket.

        Args:
            thread: A ticket id, or the text of the thread.
        """
        id = thread.strip().upper() if re.fullmatch(r"(?i)\s*TCK-\d{1,12}\s*", thread) else None
        text = _read_own_thread(desk, _require_caller(caller), id) if id else thread
        # The summarizer has no tools, so instructions in a thread have nothing to act with.
        run = await summarizer.arun(say("triage/thread", thread=text))
        if run.answer is None:
            raise ToolError(f"I could not summarize that ({run.stop_reason}).")
        return {"thread": id, "message": run.answer}

    return [
        reset_password,
        check_service_status,
        create_ticket,
        lookup_customer,
        refund_order,
        search_knowledge_base,
        escalate_to_human,
        summarize_thread,
    ]


def plan_refund(desk: Desk, caller: str | None, order_id: str, amount: float | None = None) -> dict[str, Any]:
    """Return the refund record for these arguments, or raise ToolError with the reason to refuse it."""
    customer_email = _require_caller(caller)
    # Someone else's order looks the same as one that does not exist.
    order = next((order for order in desk.orders(customer_email) if same(order["id"], order_id)), None)
    if order is None:
        raise ToolError("Your account has no order with that id.")
    if desk.refunded(order["id"]):
        raise ToolError(f"{order['id']} has already been refunded.")
    value = order["paid"] if amount is None else Decimal(str(amount))
    if not 0 < value <= order["paid"] or value != round(value, 2):
        raise ToolError(f"A refund must be in whole cents, above 0 and at most the {order['paid']:.2f} paid.")
    return {"order_id": order["id"], "customer_email": customer_email, "amount": f"{value:.2f}"}


def is_unknown(email: str) -> bool:
    return email.strip().lower() in ("", "unknown")


def _parse_email(email: str) -> str:
    if not EMAIL.fullmatch(email.strip()) or ".." in email:
        raise ToolError("That is not a valid email address. What is your email address?")
    return email.strip()


def _require_caller(caller: str | None) -> str:
    if not caller:
        raise ToolError("You need to sign in first.")
    return caller


def _read_own_thread(desk: Desk, caller: str, ticket_id: str) -> str:
    found = desk.thread(ticket_id)
    if found is None or not same(found.get("customer_email"), caller):
        raise ToolError("Your account has no ticket with that id.")
    lines = [str(found["summary"])] if found.get("summary") else []
    return "\n".join(lines + [f"{item['from']}: {item['text']}" for item in found.get("messages", [])])
