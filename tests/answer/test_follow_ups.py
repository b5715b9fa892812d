"""Follow-ups, resolved with no LLM."""

import pytest

from retrieval import Filters, Turn
from retrieval.answer.follow_up import stand_alone
from retrieval.index.context import open_search

DEFINE = "What is market segmentation?"
LINK = "How do stockouts affect customer churn?"


def resolved(library, *questions):
    history = [Turn(role="user", content=question) for question in questions[:-1]]
    with open_search(library.resources, Filters()) as search:
        return stand_alone(search, questions[-1], history)[0]


@pytest.mark.parametrize(
    "conversation",
    [
        (DEFINE, "and its drawbacks?", "What are the drawbacks of market segmentation?"),
        (DEFINE, "What about its purpose?", "What is the purpose of market segmentation?"),
        (DEFINE, "What are the benefits?", "What are the benefits of market segmentation?"),
        (DEFINE, "examples?", "What are the examples of market segmentation?"),
        (DEFINE, "Give an example", "Give an example of market segmentation?"),
        (DEFINE, "Why does that matter?", "Why does market segmentation matter?"),
        (DEFINE, "Is this strategy costly?", "Is market segmentation costly?"),
        (DEFINE, "How does Tidewren Coffee use it?", "How does Tidewren Coffee use market segmentation?"),
        (DEFINE, "Is it related to pricing?", "Is market segmentation related to pricing?"),
        (DEFINE, "what about positioning?", "What is positioning?"),
        (DEFINE, "and in small firms?", "What is market segmentation in small firms?"),
        (DEFINE, "Tell me more", DEFINE),
        (DEFINE, "and its drawbacks?", "and its types?", "What are the types of market segmentation?"),
        (DEFINE, "What is greenwashing?", "Is it legal?", "Is greenwashing legal?"),
        (LINK, "How are they measured?", "How are stockouts and customer churn measured?"),
        (LINK, "and brand loyalty?", "How do stockouts affect brand loyalty?"),
        ("What does “brand equity” mean?", "Who measures it?", "Who measures brand equity?"),
        (
            "Which company launched Dawn Flask?",
            "Where is it based?",
            "Where is the company that launched Dawn Flask based?",
        ),
        ("Who founded Tidewren Coffee?", "Where is it based?", "Where is Tidewren Coffee based?"),
        ("Who founded Tidewren Coffee?", "Thanks!", "When was it founded?", "When was Tidewren Coffee founded?"),
        ("How many calories do berries have?", "What about leaves?", "How many calories do leaves have?"),
        ("Where is Tidewren Coffee based?", "What about Kestrelgate Freight?", "Where is Kestrelgate Freight based?"),
        ("Who wrote Emma?", "Where was she born?", "Where was the person who wrote Emma born?"),
    ],
)
def test_a_follow_up_stands_alone(sample, conversation):
    assert resolved(sample, *conversation[:-1]) == conversation[-1]


@pytest.mark.parametrize(
    ("first", "answer", "follow_up", "whole"),
    [
        ("Which firm did Acme buy in 2025?", "Fjord", "For how much?", "For how much did Acme buy Fjord in 2025?"),
        ("Who does Acme sell to?", "Fjord", "why that one?", "Why does Acme sell to Fjord?"),
        ("Who founded Acme?", "Ann Lee", "And when?", "When did Ann Lee found Acme?"),
        ("Who is the head of Acme?", "Ann Lee", "Since when?", "Since when is Ann Lee the head of Acme?"),
        ("When was Acme founded?", "1990", "Where?", "Where was Acme founded?"),
        ("How much did Acme borrow?", "$5", "Why?", "Why did Acme borrow $5?"),
        ("Does Acme pay dividends?", "No", "Why not?", "Why does not Acme pay dividends?"),
        ("Did Acme close a plant?", "Yes", "how come?", "Why did Acme close a plant?"),
        ("Who built Acme?", "Ann Lee", "When did she sell it?", "When did Ann Lee sell Acme?"),
        ("Who founded Acme?", "Ann Lee and Bo Chan", "Where was the latter born?", "Where was Bo Chan born?"),
        ("Which ports are open?", "Oslo; Riga; Kiel", "How deep is the second one?", "How deep is Riga?"),
        ("Which ports are open?", "Oslo; Riga", "When was the first ship built?", "When was the first ship built?"),
        ("When was Acme founded?", "1990", "Who ran it back then?", "Who ran Acme in 1990?"),
        ("Which bank lent to Acme?", "Fjord Bank", "Who owns the bank?", "Who owns Fjord Bank?"),
        ("Which van crashed?", "Ford Transit", "How old was the driver?", "How old was the driver?"),
        ("Who founded Acme?", "Ann Lee", "When did Bo Chan sell his farm?", "When did Bo Chan sell his farm?"),
        ("Which ports are open?", "Oslo; Riga", "What trade did the first one run?", "What trade did Oslo run?"),
        ("Where is Acme?", "Oslo", "How many farms were there in 2016?", "How many farms were there in 2016?"),
        ("How many firms have 1-4 staff?", "53", "and 10-19?", "How many firms have 10-19 staff?"),
        ("How much did Acme borrow?", "$5", "Same for Fjord", "How much did Fjord borrow?"),
        ("What is Acme's product?", "bread", "Who runs the company?", "Who runs Acme?"),
        ("What were Acme's sales in 2023?", "$5", "2022?", "What were Acme's sales in 2022?"),
    ],
)
def test_a_follow_up_may_mean_the_last_answer(sample, first, answer, follow_up, whole):
    history = [Turn(role="user", content=first), Turn(role="assistant", content=f"**{answer}**\n\nA sentence. [1]")]
    with open_search(sample.resources, Filters()) as search:
        assert stand_alone(search, follow_up, history) == [whole]


@pytest.mark.parametrize(
    "question",
    [
        "Who won the 1998 World Cup?",
        "What is greenwashing, and why does it matter?",
        "What is photosynthesis and why does it matter?",
        "How does Tidewren Coffee reach its buyers?",
        "How do bees find their way home?",
        "What does it mean to break even?",
        "Is it possible to measure brand trust?",
        "What is the firm that delivers Dawn Flask?",
        "And what is a brand extension?",
        "brand equity",
        "What is IT?",
        "What is risk?",
    ],
)
def test_a_question_that_stands_alone_is_left_as_it_is(sample, question):
    assert resolved(sample, DEFINE, question) == question
