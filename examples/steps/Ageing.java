/** An object grows a year older in each minor collection, and is promoted at the threshold. */
// Flags: -Xmn40m -XX:SurvivorRatio=1 -XX:MaxTenuringThreshold=3 -XX:TargetSurvivorRatio=100
public class Ageing {
  public static void main(String[] args) {
    Ageing keeper = new Ageing();
    for (int round = 0; round < 5; round++) {
      byte[] garbage = new byte[10 << 20];
      garbage = null;
    }
    System.out.println("done");
  }
}
