package dev.deputy.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A provider that models can be named at, as {@code name/id}.
 *
 * @param address empty if a variable that it needs is not set
 * @param keyVariable the variable that holds its key, or should; empty if it has none
 * @param setUp whether the user has given it a key or an address
 * @param models those that the catalogue knows. Other ids work too
 */
public record ProviderInfo(
    String name, String address, String keyVariable, boolean setUp, List<Model> models) {
  /**
   * One model.
   *
   * @param prices for a short prompt; null if they are not known
   */
  public record Model(
      String id, int window, @Nullable Prices prices, List<Effort> efforts, boolean pictures) {}
}
