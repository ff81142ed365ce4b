import java.util.ArrayList;
import java.util.List;

/** What code at one place in a method may use, and how much it may cost. */
final class Scope {
    record Variable(Type type, String name, boolean isAssignable) {}

    /** A loop's counter that runs over an array. */
    record Cursor(Variable array, String index) {}

    /** `cost` estimates the statements that a call runs. */
    record Callee(String name, Type result, List<Type> parameters, int cost) {}

    /** What the scopes of one method share. */
    static final class Method {
        final Type result;
        final List<Callee> callees;
        /** The cost of a call of Shape.area or Operator.apply; 0 if this method may make none. */
        final int dispatchCost;
        final int budget;
        int cost, names;

        Method(Type result, List<Callee> callees, int dispatchCost, int budget) {
            this.result = result;
            this.callees = callees;
            this.dispatchCost = dispatchCost;
            this.budget = budget;
        }
    }

    final Method method;
    final List<Variable> variables = new ArrayList<>();
    final List<Cursor> cursors = new ArrayList<>();
    final List<String> loopLabels = new ArrayList<>();
    int depth, trips = 1;
    /** The percentage of operations that are left free to throw. */
    int risk;

    Scope(Method method) {
        this.method = method;
    }

    Scope inner() {
        Scope inner = new Scope(method);
        inner.variables.addAll(variables);
        inner.cursors.addAll(cursors);
        inner.loopLabels.addAll(loopLabels);
        inner.depth = depth + 1;
        inner.trips = trips;
        inner.risk = risk;
        return inner;
    }

    String newName(String prefix) {
        return prefix + method.names++;
    }

    Variable declare(Type type, boolean isAssignable) {
        Variable variable = new Variable(type, newName("v"), isAssignable);
        variables.add(variable);
        return variable;
    }

    List<Variable> variablesOf(Type type) {
        return variables.stream().filter(variable -> variable.type() == type).toList();
    }

    boolean affords(int cost) {
        return method.cost + trips * cost <= method.budget;
    }

    void spend(int cost) {
        method.cost += trips * cost;
    }
}
