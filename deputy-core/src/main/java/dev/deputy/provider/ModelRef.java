package dev.deputy.provider;

/** A model and the provider that serves it. */
public record ModelRef(String provider, String id) {
  @Override
  public String toString() {
    return provider + "/" + id;
  }
}
