import * as lambda from 'aws-cdk-lib/aws-lambda';
import { assetLocation } from '../orchestration/asset-location';

/** A function's code in a zip that the stack publishes itself. */
export class PublishedCode extends lambda.Code {
  constructor(private readonly url: string) {
    super();
  }

  public bind(): lambda.CodeConfig {
    const { bucket, key } = assetLocation(this.url);
    return { s3Location: { bucketName: bucket, objectKey: key } };
  }
}
