// A record component's name and generic signature are interned, as HotSpot's are.
//
// flags:
// exit: 0
// limit: 60

import java.lang.reflect.RecordComponent;

public class InternedSignatures {
  record Box<T>(T content) {}

  public static void main(String[] args) {
    RecordComponent component = Box.class.getRecordComponents()[0];
    if (component.getName() != "content" || component.getGenericSignature() != "TT;") {
      throw new AssertionError(component);
    }
    System.out.println("ok InternedSignatures");
  }
}
