class Swapped {
    static String answer() {
        return "after";
    }
}
