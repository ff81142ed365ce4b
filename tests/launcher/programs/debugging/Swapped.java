class Swapped {
    static String answer() {
        Stop.here();
        return "before";
    }
}
