import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Runs Weka's learners through their public interface.
 *
 * <p>Each line of standard input is one task, in tab-separated fields: the learner's class, its
 * options, the training file, the test file, the index of the class column, and the output file.
 * The output holds "ok" and the CPU seconds of fit plus predict, one line of probabilities a test
 * row, and the model's text; or "error" and Weka's message.
 */
public class Driver {
  public static void main(String[] arguments) throws Exception {
    BufferedReader tasks =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = tasks.readLine(); line != null; line = tasks.readLine()) {
      String[] task = line.split("\t", -1);
      try (PrintWriter out = new PrintWriter(task[5], StandardCharsets.UTF_8)) {
        try {
          run(task, out);
        } catch (Exception failure) {
          out.println("error " + failure);
        }
      }
    }
  }

  static void run(String[] task, PrintWriter out) throws Exception {
    Classifier learner = AbstractClassifier.forName(task[0], Utils.splitOptions(task[1]));
    Instances train = read(task[2], Integer.parseInt(task[4]));
    Instances test = read(task[3], Integer.parseInt(task[4]));

    // This thread's time alone: reading files, compiling and collecting garbage are not charged.
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    long start = clock.getCurrentThreadCpuTime();
    learner.buildClassifier(train);
    double[][] probabilities = new double[test.size()][];
    for (int row = 0; row < test.size(); row++) {
      probabilities[row] = learner.distributionForInstance(test.get(row));
    }
    double seconds = (clock.getCurrentThreadCpuTime() - start) / 1e9;

    String model = learner.toString();
    out.println("ok " + seconds);
    for (double[] row : probabilities) {
      for (double probability : row) {
        out.print(probability);
        out.print(' ');
      }
      out.println();
    }
    out.print(model);
  }

  static Instances read(String path, int classIndex) throws Exception {
    try (BufferedReader reader = Files.newBufferedReader(Path.of(path))) {
      Instances table = new Instances(reader);
      table.setClassIndex(classIndex);
      return table;
    }
  }
}
