from stack import Stack


def test_two_stacks_share_nothing():
    first, second = Stack(), Stack()
    first.push(1)
    assert len(second) == 0
