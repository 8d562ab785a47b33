"""What people are told, in the window and in the terminal alike."""

NOT_A_LOGIN = "This shows a match, not a login: liveness is not checked."

GETTING_READY = "Getting ready. The first run compiles the kernels, which takes about half a minute."

MODELS_OFFER = "Download the face models YuNet and SFace (39 MB, from huggingface.co)"
MODELS_GAIN = (
    "The neural face models are recommended. In trials on another day, a model of their kind cut refusals of the "
    "right person from 51% to 5.5%."
)
MODELS_ADVICE = f"{MODELS_GAIN} 'streamauth models fetch' downloads them (39 MB)."
WITHOUT_MODELS = "Going on without the models. 'streamauth models fetch' can add them later."

PASSAGE = (
    "Seven yellow boats drifted past the old stone bridge just before noon. A young chef on the quay was "
    "measuring fresh ginger, four ripe peaches and a jug of thick cream. She waved, laughed, and asked whether "
    "anyone would join her for lunch. Zero, one, two, three, four, five, six, seven, eight, nine."
)
"""About twenty seconds of reading, with most English sounds."""


def say_phrase(phrase: str) -> str:
    return f"Look at the camera and say: {phrase}"


def consent_text(keep_samples: bool) -> str:
    kept = (
        "It also keeps a small sample, of face pictures and your speech, to rebuild the templates after an upgrade."
        if keep_samples
        else "The pictures and the sound themselves are not kept."
    )
    return (
        f"streamauth will record your face and voice, and store templates that can recognise you. {kept} "
        "All of it is encrypted, and goes nowhere but this site's own store. "
        "No picture or sound is kept when you are checked later. Removing your name erases it."
    )


TURN_CUES = {
    "ahead": "Face the camera",
    "left": "Turn your head a little to your left",
    "right": "Turn your head a little to your right",
}
