package dev.deputy.provider;

/** A model and the provider that serves it. */
public record ModelRef(String provider, String id) {
  public static final String ANTHROPIC = "anthropic";

  @Override
  public String toString() {
    return provider + "/" + id;
  }
}
