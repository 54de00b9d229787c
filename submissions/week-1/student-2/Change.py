price = int(input("Price: "))
paid = int(input("Paid: "))
print("Change:", paid - price)
