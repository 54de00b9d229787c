price = int(input("Price? "))
paid = int(input("How much was paid? "))
print(f"Your change: {paid - price}." if paid >= price else "That is not enough.")
