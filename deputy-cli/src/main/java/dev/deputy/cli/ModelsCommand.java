package dev.deputy.cli;

import static java.util.stream.Collectors.joining;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Table;
import dev.deputy.model.Prices;
import dev.deputy.model.ProviderInfo;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;

/** {@code deputy models}: the providers that are set up, with their models' windows and prices. */
final class ModelsCommand {
  private ModelsCommand() {}

  static int run(Arguments arguments, Stdio io) {
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      String wanted = arguments.word(0, "").toLowerCase(Locale.ROOT);
      boolean all = arguments.has(Flag.ALL);
      List<ProviderInfo> providers =
          deputy.providers().stream()
              .filter(provider -> all || provider.setUp() || provider.name().equals(wanted))
              .map(provider -> matching(provider, wanted))
              .filter(provider -> provider.name().contains(wanted) || !provider.models().isEmpty())
              .toList();
      if (arguments.has(Flag.JSON)) {
        io.emit(providers);
      } else if (wanted.isEmpty() && (all || providers.isEmpty())) {
        io.say(
            (all ? "" : "No provider has a key yet. Set one of these variables.\n\n")
                + overview(deputy.providers()));
      } else if (providers.isEmpty()) {
        throw new DeputyException(
            "No known model of your providers has '"
                + wanted
                + "' in its name. Add --all to search every provider's.");
      } else {
        providers.forEach(provider -> io.say(describe(provider) + "\n"));
        io.say(
            "Prices are dollars per million tokens. Ids that are not listed work too. Try one with: deputy doctor --model PROVIDER/MODEL");
      }
      return 0;
    }
  }

  private static ProviderInfo matching(ProviderInfo provider, String wanted) {
    return new ProviderInfo(
        provider.name(),
        provider.address(),
        provider.keyVariable(),
        provider.setUp(),
        provider.models().stream()
            .filter(
                model ->
                    (provider.name() + "/" + model.id()).toLowerCase(Locale.ROOT).contains(wanted))
            .toList());
  }

  private static String overview(List<ProviderInfo> providers) {
    Table table = new Table().row("PROVIDER", "KEY", "SET UP", "ADDRESS");
    providers.forEach(
        provider ->
            table.row(
                provider.name(),
                provider.keyVariable(),
                provider.setUp() ? "yes" : "",
                provider.address()));
    return table
        + "\n\nA server on this machine needs no key. deputy models PROVIDER lists its models.";
  }

  private static String describe(ProviderInfo provider) {
    String heading =
        provider.name()
            + " at "
            + (provider.address().isEmpty() ? "an address that is not set" : provider.address());
    if (provider.models().isEmpty()) {
      return heading + "\nName any model that it serves as " + provider.name() + "/MODEL.";
    }
    Table table =
        new Table()
            .row(
                "MODEL",
                "WINDOW",
                "INPUT",
                "OUTPUT",
                "CACHE READ",
                "CACHE WRITE",
                "PICTURES",
                "EFFORTS");
    for (ProviderInfo.Model model : provider.models()) {
      table.row(
          provider.name() + "/" + model.id(),
          Text.grouped(model.window()),
          price(model, Prices::input),
          price(model, Prices::output),
          price(model, Prices::cacheRead),
          price(model, Prices::cacheWrite),
          model.pictures() ? "yes" : "no",
          model.efforts().stream().map(Json::name).collect(joining(" ")));
    }
    return heading + "\n" + table;
  }

  private static String price(
      ProviderInfo.Model model, java.util.function.ToDoubleFunction<Prices> rate) {
    Prices prices = model.prices();
    return prices == null
        ? "?"
        : BigDecimal.valueOf(rate.applyAsDouble(prices)).stripTrailingZeros().toPlainString();
  }
}
