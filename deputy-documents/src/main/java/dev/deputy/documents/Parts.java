package dev.deputy.documents;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.xml.stream.XMLStreamException;
import org.apache.poi.openxml4j.exceptions.InvalidFormatException;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.openxml4j.opc.PackageAccess;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.openxml4j.opc.PackageRelationship;

/** The parts of an Office Open XML file, found by their relations. POI guards against zip bombs. */
record Parts(OPCPackage zip) implements AutoCloseable {
  static Parts open(Path file) throws InvalidFormatException {
    return new Parts(OPCPackage.open(file.toFile(), PackageAccess.READ));
  }

  PackagePart main() throws IOException {
    for (PackageRelationship relation : zip.getRelationships()) {
      if (relation.getRelationshipType().endsWith("/officeDocument")) {
        return zip.getPart(relation);
      }
    }
    throw new IOException("it has no main part");
  }

  /** The parts that this one relates to in this way, by the relation's id. */
  static Map<String, PackagePart> related(PackagePart from, String kind)
      throws InvalidFormatException {
    Map<String, PackagePart> parts = new LinkedHashMap<>();
    for (PackageRelationship relation : from.getRelationships()) {
      if (relation.getRelationshipType().endsWith("/" + kind)
          && relation.getTargetMode() != org.apache.poi.openxml4j.opc.TargetMode.EXTERNAL) {
        parts.put(relation.getId(), from.getRelatedPart(relation));
      }
    }
    return parts;
  }

  static Xml first(PackagePart from, String kind)
      throws IOException, XMLStreamException, InvalidFormatException {
    Iterator<PackagePart> parts = related(from, kind).values().iterator();
    return parts.hasNext() ? Xml.parse(parts.next().getInputStream()) : Xml.NONE;
  }

  @Override
  public void close() {
    zip.revert();
  }
}
