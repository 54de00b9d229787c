// Reads n and then n integers, and prints their sum.
#include <bits/stdc++.h>

int main() {
    int n, sum = 0;
    std::cin >> n;
    for (int x; n-- && std::cin >> x;) sum += x;
    std::cout << sum << '\n';
}
