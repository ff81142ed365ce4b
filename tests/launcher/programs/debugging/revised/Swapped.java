class Swapped {
    static String answer() {
        return "after";
    }

    // The same in both versions, but for the numbers of its constants.
    static String twice() {
        try {
            return answer() + " " + answer();
        } catch (IllegalStateException e) {
            return null;
        }
    }
}
