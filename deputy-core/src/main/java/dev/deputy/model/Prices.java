package dev.deputy.model;

/** US dollars per million tokens. */
public record Prices(double input, double output, double cacheRead, double cacheWrite) {
  public static final Prices FREE = new Prices(0, 0, 0, 0);

  public double of(Usage usage) {
    return (usage.input() * input
            + usage.output() * output
            + usage.cacheRead() * cacheRead
            + usage.cacheWrite() * cacheWrite)
        / 1e6;
  }
}
