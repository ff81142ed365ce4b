/** Other versions of some of the classes in Hot.java. */
class Base {
    long before = 11, also = 13;
    int width = 6;

    long first() {
        return before;
    }

    long area(int i) {
        return (long) width * i + first();
    }
}

class Middle extends Base {
    @Override
    long area(int i) {
        return -i;
    }
}

class Leaf {}
