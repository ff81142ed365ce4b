/** Runs the named programs in one VM, so that they share its start-up. */
public final class Batch {
    public static void main(String[] names) throws ReflectiveOperationException {
        for (String name : names)
            Class.forName(name).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }
}
