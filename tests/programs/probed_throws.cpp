// Five calls, of which the odd ones end in an exception.
namespace shapes {
__attribute__((noipa)) int area(int side) {
    if (side % 2)
        throw side;
    return side * side;
}
} // namespace shapes

int main() {
    int sum = 0;
    for (int side = 0; side < 5; side++) {
        try {
            sum += shapes::area(side);
        } catch (int) {
            sum += 100;
        }
    }
    return sum != 220;
}
