class Stack:
    def __init__(self, items=[]):
        self.items = items

    def __len__(self):
        return len(self.items)

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()
