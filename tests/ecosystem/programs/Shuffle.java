import java.util.*;
import java.util.stream.Collectors;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.*;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Prints the executors' VMs, then the same sums from a shuffle of objects and from one of generated SQL code. */
public class Shuffle {
    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder().getOrCreate();
        spark.range(0, 200_000, 1, 8).createOrReplaceTempView("numbers");
        JavaRDD<Long> numbers = spark.range(0, 200_000, 1, 8).javaRDD();
        System.out.println(new TreeSet<>(numbers
                .mapPartitions(part -> List.of(System.getProperty("java.vm.name") + " " + SparkEnv.get().executorId()).iterator())
                .collect()));
        System.out.println(numbers.mapToPair(n -> new Tuple2<>(n * n % 101, n)).reduceByKey(Long::sum).sortByKey()
                .collect().stream().map(pair -> pair._1() + "=" + pair._2()).collect(Collectors.joining(" ")));
        System.out.println(spark.sql("select id * id % 101 as k, sum(id) from numbers group by k order by k")
                .collectAsList().stream().map(row -> row.mkString("=")).collect(Collectors.joining(" ")));
        spark.stop();
    }
}
