"""Whose text the shipped `meaning` learnt from."""

SOURCES = [
    "Tatoeba (its volunteers, through manythings.org/anki; CC BY 2.0; a copy in Hoangduc212001/hoang)",
    "NTREX (Microsoft; CC BY-SA 4.0; MicrosoftTranslator/NTREX)",
    "CoCoA-MT (Amazon; CDLA-Sharing 1.0; amazon-science/contrastive-controlled-mt)",
    "XQuAD (DeepMind; CC BY-SA 4.0; google-deepmind/xquad)",
    "SQuAD-es (its authors; CC BY-SA 4.0; ccasimiro88/TranslateAlignRetrieve)",
    "MLQA and its Wikipedia sentences (Facebook, and Wikipedia's authors; CC BY-SA 3.0; a copy in GautamGupta17/MESH)",
    "Mintaka (Amazon; CC BY 4.0; amazon-science/mintaka)",
    "MASSIVE (Amazon; CC BY 4.0; a copy in jesus-seijas-sp/fastest_nlu)",
    "PAWS-X (Google LLC; free for any use; a copy in GautamGupta17/MESH)",
    "Home Assistant's intents (its contributors; CC BY 4.0; OHF-Voice/intents)",
    "the Bot Framework's chit-chat (Microsoft; MIT; microsoft/botframework-cli)",
    "NLP.js's corpus (AXA; MIT; axa-group/nlp.js)",
    "MInDS-14 (PolyAI; CC BY 4.0; a copy in Seems1268/Topic_Analysis)",
    "the STS Benchmark (Cer et al., 2017; scores CC BY-SA 4.0; translated by DeepL in PhilipMay/stsb-multi-mt)",
]
OF_THE_SHIPPED_COPY = (
    "The copy that ships learnt from these, and from rule-made edits of their sentences. Each is given with its "
    f"makers, its licence and the GitHub repository that it was read from: {', '.join(SOURCES)}."
)
