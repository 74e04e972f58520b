"""A chat model on a server with the chat-completions protocol."""

import logging
import os
import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from itertools import count
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError

from parmex_metrics import ParmexError
from parmex_metrics.support import failures

from .prompts import Conversation
from .replies import ALTERNATIVES, Outcome, Reply

logger = logging.getLogger("parmex")
KEY_VARIABLE = "PARMEX_API_KEY"
NO_KEY = "no-key"  # given none, the client would send the user's Hugging Face token to any server
HUGGING_FACE_HOSTS = (".huggingface.co", ".endpoints.huggingface.cloud")
SECONDS_FOR_A_REPLY = 300
SECONDS_FOR_A_LISTING = 10
LONGEST_PAUSE = 60  # seconds, unless the server asks for more
LONGEST_WAIT = 3600
RETRIES_OF_A_LIMIT = 60
RETRIES_OF_A_FAULT = 5
DISPENSABLE = ("logprobs", "temperature", "max_tokens")  # some servers, and reasoning models, reject these
FAILURES = {
    Outcome.REFUSED: re.compile(r"content.?(filter|policy|management)|flagged", re.I),
    Outcome.TOO_LONG: re.compile(r"context.?(length|size|window)|too long", re.I),
}


def checked(address: str) -> str:
    """The messages leave the address out, since it may hold a key."""
    try:
        parts = urlsplit(address)
        is_web_address = address.startswith(("http://", "https://")) and parts.hostname and parts.port != 0
    except ValueError:
        is_web_address = False
    if not is_web_address:
        raise ParmexError("An endpoint is an address such as http://localhost:8080/v1 or https://example.org/v1.")
    if re.search(r"[@?#\\\s]", address):
        raise ParmexError(f"An endpoint's address holds no password, query or space. Give a key as {KEY_VARIABLE}.")
    return address.rstrip("/")


def key_for(address: str) -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise ParmexError(f"{KEY_VARIABLE} holds a space or a character that no key has. Set it again.")
    parts = urlsplit(address)
    if not key and parts.scheme == "https" and f".{parts.hostname}".endswith(HUGGING_FACE_HOSTS):
        return huggingface_hub.get_token() or NO_KEY
    return key or NO_KEY


def _as_reply(choice: Any) -> Reply:
    if choice.finish_reason == "content_filter" or choice.message.get("refusal"):
        return Reply(failure=Outcome.REFUSED)
    text = choice.message.content or ""
    if isinstance(text, list):  # of parts, among which a model's thoughts have no text
        text = "".join(part.get("text", "") for part in text)
    steps = (choice.logprobs and choice.logprobs.content) or []
    alternatives = []
    for step in steps:
        listed = {other.token: other.logprob for other in [step, *(step.top_logprobs or [])]}
        alternatives.append([(token, value) for token, value in listed.items() if value is not None])
    tokens = [step.token for step in steps]
    return Reply(text, choice.finish_reason == "length", tokens, alternatives)


def _pause(attempt: int, retry_after: str = "") -> float:
    """In seconds. The server may say how many, or until when."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    if date:
        return max(1, mktime_tz(date) - time.time())
    return min(2**attempt, LONGEST_PAUSE)


def _listing_address(address: str) -> str:
    if address.endswith("/chat/completions"):
        return address.removesuffix("/chat/completions") + "/models"
    return address.removesuffix("/v1") + "/v1/models"


def _behind_the_name(name: str, listing: list[dict[str, Any]]) -> list[Any]:
    """llama.cpp answers with its one model whatever it is asked for, and vLLM can serve any weights under a name."""
    for served in listing:
        if served["id"] == name or len(listing) == 1:
            sizes = served.get("meta") or {}
            facts = [served["id"], served.get("root"), sizes.get("n_params"), sizes.get("size")]
            return [fact for fact in facts if fact not in (None, name)]
    return []


class Endpoint:
    def __init__(self, address: str, model: str, concurrency: int) -> None:
        self.address = address
        self.model = model
        self.concurrency = concurrency
        self._key = key_for(address)
        self._client = huggingface_hub.InferenceClient(base_url=address, api_key=self._key, timeout=SECONDS_FOR_A_REPLY)
        self._rejected: set[str] = set()
        self._has_answered = False
        logger.info(f"The pairs go to {model} at {address}")

    @cached_property
    def identity(self) -> list[Any]:
        """With what the server says of the model, so that another one at the same address is asked anew."""
        listing_address = _listing_address(self.address)
        headers = {"Authorization": f"Bearer {self._key}"}
        try:
            response = huggingface_hub.get_session().get(
                listing_address, headers=headers, timeout=SECONDS_FOR_A_LISTING
            )
            facts = _behind_the_name(self.model, response.json()["data"])
        except Exception:  # many servers list nothing, and the first question names any real fault
            facts = []
        return [self.address, self.model, *facts]

    def _error(self, fault: str, said: object, advice: str) -> ParmexError:
        cause = " ".join(str(said).replace(self._key, "(the key)").split())[:300]
        return ParmexError(f"{self.address} {fault} ({cause}). {advice}")

    def _options(self, max_tokens: int) -> dict[str, Any]:
        options = {"logprobs": True, "temperature": 0, "max_tokens": max_tokens}
        accepted = {name: value for name, value in options.items() if name not in self._rejected}
        if "logprobs" in accepted:
            accepted["top_logprobs"] = ALTERNATIVES
        return accepted

    def _drops_an_option(self, options: dict[str, Any], response: Any) -> bool:
        """Whether the server objected to an option that the question can do without. It is not sent again."""
        for name in DISPENSABLE:
            if name in options and name in response.text and response.status_code in (400, 403, 422):
                logger.info(f"{self.address} does not take {name}, so it is left out.")
                self._rejected.add(name)
                return True
        return False

    def _pause_after_status(self, response: Any, attempt: int) -> float:
        """Raises where waiting would not help."""
        status = response.status_code
        if status in (401, 403):  # its own words may quote a part of the key
            raise self._error("refused the key", f"status {status}", f"Set {KEY_VARIABLE} to one that may use it.")
        is_limit = status == 429 and "insufficient_quota" not in response.text
        is_fault = status == 408 or status >= 500
        if not is_limit and not is_fault:
            raise self._error(f"answered {status}", response.text, "Check the address, the model and your account.")
        seconds = _pause(attempt, response.headers.get("retry-after", ""))
        retries = RETRIES_OF_A_LIMIT if is_limit else RETRIES_OF_A_FAULT
        if attempt >= retries or seconds > LONGEST_WAIT:
            raise self._error(f"keeps answering {status}", response.text, "Run this again later, and it resumes.")
        logger.info(f"{self.address} answered {status}. Waiting {seconds:.0f} s.")
        return seconds

    def _pause_after_silence(self, error: Exception, attempt: int) -> float:
        """A server that never answered is more likely misnamed than busy."""
        if self._has_answered and attempt < RETRIES_OF_A_FAULT:
            return _pause(attempt)
        advice = f"Check the address and the server, and run this again.{failures.certificate_advice(error)}"
        raise self._error("cannot be reached", error, advice)

    def _reply(self, conversation: Conversation, max_tokens: int, stop: Event) -> Reply:
        for attempt in count():
            options = self._options(max_tokens)
            try:
                output = self._client.chat_completion(list(conversation), model=self.model, **options)
                self._has_answered = True
                return _as_reply(output.choices[0])
            except HfHubHTTPError as error:
                response = error.response
                for failure, sign in FAILURES.items():
                    if response.status_code in (400, 403, 413, 422) and sign.search(response.text):
                        return Reply(failure=failure)
                if self._drops_an_option(options, response):
                    continue
                seconds = self._pause_after_status(response, attempt)
            except (ValueError, TypeError, AttributeError, IndexError) as error:
                raise self._error("did not give a chat completion", error, "Check the address.") from None
            except Exception as error:  # the Hub's client passes on those of whichever HTTP library it uses
                seconds = self._pause_after_silence(error, attempt)
            if stop.wait(seconds):
                break
        raise InterruptedError

    def replies(self, conversations: Sequence[Conversation], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        """Each with its conversation's place, as it arrives."""
        stop = Event()
        pool = ThreadPoolExecutor(self.concurrency)
        try:
            places = {}
            for place, conversation in enumerate(conversations):
                places[pool.submit(self._reply, conversation, max_tokens, stop)] = place
            for future in as_completed(places):
                yield places.pop(future), future.result()
        except ParmexError as error:
            raise error from None  # its causes may quote the key
        finally:
            stop.set()
            pool.shutdown(wait=False, cancel_futures=True)
