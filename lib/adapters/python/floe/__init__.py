"""Zero-copy topics, services and events in shared memory, with no broker.

    node = floe.Participant.join("viewer")
    for sample in node.subscriber("camera/front", floe.keep_latest(1)):
        print(sample.value["pixels"].mean())
"""

from . import _native
from ._discovery import Change, Discovery, EndpointInfo, ParticipantInfo
from ._errors import Errc, Error, FieldError
from ._events import Event, EventSubscriber, Notifier
from ._handles import Source, WaitSet
from ._native import Fields, Loan, Sample
from ._participant import Participant
from ._recording import DamageWarning, Entry, RecordedTopic, Recording
from ._services import Client, Pending, Server
from ._shapes import fixed_string, fixed_vector, string, vector
from ._topics import Delivery, Latest, Publisher, Subscriber, keep_latest, lossless
from ._types import Encoding, Type

_native.find_helpers()

__version__ = _native.version
__all__ = [
    "Change",
    "Client",
    "DamageWarning",
    "Delivery",
    "Discovery",
    "Encoding",
    "EndpointInfo",
    "Entry",
    "Errc",
    "Error",
    "Event",
    "EventSubscriber",
    "FieldError",
    "Fields",
    "Latest",
    "Loan",
    "Notifier",
    "Participant",
    "ParticipantInfo",
    "Pending",
    "Publisher",
    "RecordedTopic",
    "Recording",
    "Sample",
    "Server",
    "Source",
    "Subscriber",
    "Type",
    "WaitSet",
    "fixed_string",
    "fixed_vector",
    "keep_latest",
    "lossless",
    "string",
    "vector",
]

# So that tracebacks, `help` and pickles give the names that programs use.
for _name in __all__:
    globals()[_name].__module__ = __name__
