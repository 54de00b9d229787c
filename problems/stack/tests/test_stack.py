import pytest
from stack import Stack


def test_starts_empty():
    assert len(Stack()) == 0


def test_pops_the_last_item():
    stack = Stack()
    stack.push("a")
    stack.push("b")
    assert stack.pop() == "b", "the last item in is the first out"


def test_an_empty_stack_cannot_pop():
    with pytest.raises(IndexError):
        Stack().pop()
